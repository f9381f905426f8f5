// Command serve runs the stand-in on loopback, and prints its address and a token.
// GET /writes returns the writes since the last such request.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"

	"tributary/openmetadata/standin"
)

func main() {
	server := standin.New()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("/api/", server)
	http.HandleFunc("GET /writes", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(append([]standin.Request{}, server.TakeTraffic().Writes...))
	})
	fmt.Printf("http://%s %s\n", listener.Addr(), standin.BotToken)
	log.Fatal(http.Serve(listener, nil))
}
