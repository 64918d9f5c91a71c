package browsertest

import (
	"github.com/chromedp/cdproto/network"
)

// SayOffline sets what navigator.onLine says, with its events, and leaves the network as it is.
func (t *Tab) SayOffline(offline bool) {
	t.tb.Helper()
	Call(t, network.Enable, network.EnableParams{})
	Call(t, network.OverrideNetworkState, network.OverrideNetworkStateParams{Offline: offline, DownloadThroughput: -1, UploadThroughput: -1})
}

// Unplug makes the tab's WebSockets dead, without closing them, and fails new ones. Pages and WebRTC still work.
func (t *Tab) Unplug(unplugged bool) {
	t.tb.Helper()
	Call(t, network.Enable, network.EnableParams{})
	Call(t, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{URLPattern: "*://*:*/signal?*", Offline: unplugged, DownloadThroughput: -1, UploadThroughput: -1}},
	})
}
