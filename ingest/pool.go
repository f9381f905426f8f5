package ingest

import (
	"context"
	"sync"
	"time"
)

const (
	idleConnections = 4
	// Shorter than the life of any engine's session or token.
	connectionLife = 10 * time.Minute
)

// Pool keeps a few connections to an engine, so that a query doesn't wait for a sign-in. Any goroutine may use it.
type Pool struct {
	Remote

	mutex sync.Mutex
	idle  []*pooled
}

type pooled struct {
	Connection
	hidden []string
	opened time.Time
	cancel context.CancelFunc
}

func (c *pooled) end() {
	_ = c.Close() // An engine ends idle sessions by itself.
	c.cancel()
}

// Texts runs a query within the timeout. Its error is plain text without secrets.
func (p *Pool) Texts(ctx context.Context, query string, visit VisitTexts) error {
	limited, cancel := context.WithTimeout(ctx, p.Live.Timeout)
	defer cancel()
	if c := p.take(); c != nil {
		visited := false
		err := p.use(limited, c, query, func(cells []*string) error { visited = true; return visit(cells) })
		// The server may have dropped a connection that was idle.
		if err == nil || visited || limited.Err() != nil {
			return p.plain(ctx, limited, err, c.hidden)
		}
	}
	values, hidden, err := p.Live.Reveal()
	if err != nil {
		return settingError(err.Error())
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	keep := context.AfterFunc(limited, end)
	connection, err := p.Server.Connect(life, p.Live, values)
	if keep(); err != nil {
		end()
	} else {
		err = p.use(limited, &pooled{connection, hidden, time.Now(), end}, query, visit)
	}
	return p.plain(ctx, limited, err, hidden)
}

func (p *Pool) take() *pooled {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for len(p.idle) > 0 {
		c := p.idle[0]
		if p.idle = p.idle[1:]; time.Since(c.opened) < connectionLife {
			return c
		}
		go c.end()
	}
	return nil
}

func (p *Pool) use(ctx context.Context, c *pooled, query string, visit VisitTexts) error {
	err := c.Texts(ctx, query, visit)
	p.mutex.Lock()
	isKept := err == nil && len(p.idle) < idleConnections
	if isKept {
		p.idle = append(p.idle, c)
	}
	p.mutex.Unlock()
	if !isKept {
		c.end()
	}
	return err
}

// Close ends the idle connections.
func (p *Pool) Close() {
	for c := p.take(); c != nil; c = p.take() {
		c.end()
	}
}
