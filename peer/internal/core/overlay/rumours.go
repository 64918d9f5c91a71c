package overlay

import "example.com/pathcast/peer/internal/wire"

// Rumours returns the highest that this peer has heard of each, in this run.
func (o *Overlay) Rumours() wire.Rumours {
	heard := o.rumours
	heard.BreakMS = max(heard.BreakMS, o.lastRecallMS)
	return heard
}

// Spread raises rumours, which neighbours pass on until the whole ring has them.
// A break is only told to those who are told anything else: its recall has reached the rest.
func (o *Overlay) Spread(news wire.Rumours) {
	old := o.rumours
	o.rumours = wire.Rumours{
		BreakMS: max(old.BreakMS, news.BreakMS), NewsMS: max(old.NewsMS, news.NewsMS), EndedMS: max(old.EndedMS, news.EndedMS),
		KeptUntil: max(old.KeptUntil, news.KeptUntil),
	}
	if news.NewsMS > old.NewsMS || news.KeptUntil > old.KeptUntil {
		for _, n := range o.leaves.members {
			if n.sentRumours.NewsMS < o.rumours.NewsMS || n.sentRumours.KeptUntil < o.rumours.KeptUntil {
				o.tell(n)
			}
		}
	}
}
