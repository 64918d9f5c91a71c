package main

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/pathcast/internal/harness/servertest"
	"example.com/pathcast/peer"
)

// pathcast has its defaults: every peer has a data folder, and history is on.
func pathcast(t *testing.T, subscribers int, got func(int)) func([]byte) {
	link := servertest.Start(t).URL
	join := func() *peer.Peer {
		p, err := peer.Join(t.Context(), peer.Config{Link: link, Data: t.TempDir()})
		must(t, err)
		t.Cleanup(func() { _ = p.Leave(context.Background()) })
		return p
	}
	for i := range subscribers {
		_, err := join().Subscribe(t.Context(), peer.Query{XPath: "/*"}, func(peer.Notification) error {
			got(i)
			return nil
		})
		must(t, err)
	}
	publisher := join()
	return func(document []byte) {
		_, err := publisher.Enqueue(t.Context(), peer.Document{Name: "item.xml", Bytes: document})
		must(t, err)
	}
}

// jetStream syncs every write, and its consumers are durable and acknowledge each message.
func jetStream(t *testing.T, subscribers int, got func(int)) func([]byte) {
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), SyncAlways: true, NoSigs: true})
	must(t, err)
	broker.Start()
	t.Cleanup(broker.Shutdown)
	broker.ReadyForConnections(time.Minute)
	connect := func() jetstream.JetStream {
		conn, err := nats.Connect(broker.ClientURL())
		must(t, err)
		t.Cleanup(conn.Close)
		client, err := jetstream.New(conn, jetstream.WithPublishAsyncMaxPending(pending))
		must(t, err)
		return client
	}
	publisher := connect()
	_, err = publisher.CreateStream(t.Context(), jetstream.StreamConfig{Name: "items", Subjects: []string{"items"}, Storage: jetstream.FileStorage})
	must(t, err)
	for i := range subscribers {
		consumer, err := connect().CreateConsumer(t.Context(), "items", jetstream.ConsumerConfig{Durable: fmt.Sprint("c", i), AckPolicy: jetstream.AckExplicitPolicy})
		must(t, err)
		consuming, err := consumer.Consume(func(m jetstream.Msg) {
			got(i)
			_ = m.Ack() // it fails only once the run is over
		})
		must(t, err)
		t.Cleanup(consuming.Stop)
	}
	return func(document []byte) {
		_, err := publisher.PublishAsync("items", document, jetstream.WithStallWait(time.Minute))
		must(t, err)
	}
}
