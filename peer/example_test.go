package peer_test

import (
	"context"
	"fmt"
	"log"

	"example.com/pathcast/peer"
	"example.com/pathcast/signaling/server"
)

// serve stands in for `pathcast serve`, and returns the link that it would print.
func serve() (link string, stop func()) {
	s, err := server.Start(server.Config{Listen: "127.0.0.1:0"})
	if err != nil {
		log.Fatal(err)
	}
	return "http://" + s.Addr().String(), func() { _ = s.Shutdown(context.Background()) }
}

func Example() {
	link, stop := serve()
	defer stop()
	ctx := context.Background()
	p, err := peer.Join(ctx, peer.Config{Link: link + "#our-secret"})
	if err != nil {
		panic(err)
	}
	defer p.Leave(ctx)

	arrived := make(chan string)
	_, err = p.Subscribe(ctx, peer.Query{XPath: "//item[price < 10]"}, func(n peer.Notification) error {
		arrived <- n.Name
		return nil
	})
	if err != nil {
		panic(err)
	}
	receipt, err := p.Publish(ctx, peer.Document{Name: "offer.xml", Bytes: []byte("<item><price>7</price></item>")})
	if err != nil {
		panic(err)
	}
	fmt.Println(<-arrived, "reached", receipt.Delivered)
	// Output: offer.xml reached 1
}

// Enqueue keeps many documents on their way, and a bad one holds up none of the others.
func ExamplePeer_Enqueue() {
	link, stop := serve()
	defer stop()
	ctx := context.Background()
	p, err := peer.Join(ctx, peer.Config{Link: link})
	if err != nil {
		panic(err)
	}
	defer p.Leave(ctx)

	var sent []*peer.Publication
	for _, xml := range []string{"<one/>", "<two>", "<three/>"} {
		u, err := p.Enqueue(ctx, peer.Document{Name: xml, Bytes: []byte(xml)})
		if err != nil {
			panic(err)
		}
		sent = append(sent, u)
	}
	for _, u := range sent {
		_, err := u.Wait(ctx)
		fmt.Println(u.Name, "published:", err == nil)
	}
	// Output:
	// <one/> published: true
	// <two> published: false
	// <three/> published: true
}

// Receive gives each document once, however many queries it matches.
func ExamplePeer_Receive() {
	link, stop := serve()
	defer stop()
	ctx := context.Background()
	p, err := peer.Join(ctx, peer.Config{Link: link})
	if err != nil {
		panic(err)
	}
	defer p.Leave(ctx)

	for _, xpath := range []string{"/alert", "//event[. = 'Flood']", "//event[. = 'Fire']"} {
		if _, err := p.Subscribe(ctx, peer.Query{XPath: xpath}, nil); err != nil {
			panic(err)
		}
	}
	if _, err := p.Publish(ctx, peer.Document{Name: "flood.xml", Bytes: []byte("<alert><event>Flood</event></alert>")}); err != nil {
		panic(err)
	}
	receiving, enough := context.WithCancel(ctx)
	defer enough()
	err = p.Receive(receiving, func(n peer.Notification) error {
		fmt.Printf("%s matched %q\n", n.Name, n.Matched)
		enough()
		return nil
	})
	if err != nil {
		panic(err)
	}
	// Output: flood.xml matched ["/alert" "//event[. = 'Flood']"]
}
