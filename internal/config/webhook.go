package config

import (
	"net/url"
	"os"

	"go.yaml.in/yaml/v3"
)

// Webhook is where to tell of what needs somebody.
type Webhook struct {
	IsTeams bool // It takes an Adaptive Card.

	url Secret
}

func (r *reader) webhook(node *yaml.Node) *Webhook {
	if node.Tag == "!!null" {
		return nil
	}
	w := &Webhook{}
	known := keys{"format": func(node *yaml.Node) { w.IsTeams = r.oneOf(node, "format", []string{"json", "teams"}) == "teams" }}
	r.addSecret(known, "url", &w.url)
	if node.Kind == yaml.MappingNode {
		r.read(node, "webhook: ", known)
	}
	if !w.url.IsSet() {
		r.fail(node, "webhook needs either a `url` or a `url_file`")
	}
	return w
}

// URL looks the address up. It is a secret, since whoever has it may post.
func (w *Webhook) URL() (string, error) {
	text, err := w.url.Reveal()
	if err != nil {
		return "", err
	}
	if address, err := url.Parse(text); err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return "", &Error{Cause: "webhook: `url` must look like https://hooks.example.com/…"}
	}
	return text, nil
}

// WebhookIn reads only the webhook of a file that Load refuses, so that the
// refusal can be told. It returns nil if that can't be read either.
func WebhookIn(file string) *Webhook {
	var document struct{ Webhook yaml.Node }
	if content, err := os.ReadFile(file); err != nil || yaml.Unmarshal(content, &document) != nil || document.Webhook.IsZero() {
		return nil
	}
	r := &reader{file: file}
	if webhook := r.webhook(resolve(&document.Webhook)); r.err == nil {
		return webhook
	}
	return nil
}
