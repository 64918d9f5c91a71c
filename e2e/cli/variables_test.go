package cli

import "testing"

func TestOneQueryWithOtherVariablesIsAnotherSubscription(t *testing.T) {
	const query, who = "/order[who = $who][total > $least]", `O'Brien "Jr" = a,b`
	n := newNetwork(t)
	n.keeper()
	asking := func(who string) []string { return []string{query, "--var", "who=" + who, "--var", "least=100"} }
	n.interrupt(n.subscribe(append(asking(who), "--data", "away")...))
	other := n.subscribe(asking("Ann")...)

	n.counts(n.publish("small.xml", "<order><who>Ann</who><total>99</total></order>"), 0, 0)
	n.counts(n.publish("his.xml", "<order><who>"+who+"</who><total>120</total></order>"), 0, 1)
	n.counts(n.publish("hers.xml", "<order><who>Ann</who><total>120</total></order>"), 1, 0)
	n.prints(other, "hers.xml")
	n.prints(n.subscribe(append(asking(who), "--data", "away")...), "his.xml")
	n.prints(n.run(0, append([]string{"search", "--json"}, asking(who)...)...), "his.xml")

	n.contains(n.run(2, "subscribe", query, "--var", "whom=Ann").Stderr(), "$who has no value", "--var who=VALUE")
	n.contains(n.run(2, "subscribe", query, "--var", "Ann").Stderr(), "NAME=VALUE")
}
