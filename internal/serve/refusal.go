package serve

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"tributary/internal/metric"
	"tributary/internal/metric/answer"
	"tributary/internal/render"
)

// Refusal is what a caller is told in place of an answer.
type Refusal struct {
	Status int    `json:"-"`
	Reason string `json:"error"`
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(status int, format string, args ...any) error {
	return &Refusal{status, fmt.Sprintf(format, args...)}
}

var statuses = map[answer.Kind]int{
	answer.Unverified: http.StatusConflict, answer.Nonconforming: http.StatusConflict, answer.BrokenKey: http.StatusConflict,
	answer.Personal: http.StatusForbidden, answer.AcrossRegions: http.StatusForbidden, answer.TooManyRows: http.StatusUnprocessableEntity,
}

// explain keeps a failure's words for the log, since an engine's may quote rows, paths or SQL.
func (s *Service) explain(err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	if withheld, ok := errors.AsType[*answer.Refusal](err); ok && statuses[withheld.Kind] != 0 {
		return &Refusal{statuses[withheld.Kind], withheld.Reason}
	}
	if fault, ok := errors.AsType[*metric.Error](err); ok {
		return &Refusal{http.StatusBadRequest, fault.Reason}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &Refusal{http.StatusGatewayTimeout, fmt.Sprintf("no answer within %s: filter the request, or group by less", s.limits.Timeout)}
	}
	if !errors.Is(err, context.Canceled) {
		s.log.Printf("warn  a request failed: %s", render.Printable(err.Error()))
	}
	return &Refusal{http.StatusInternalServerError, "the request failed; the server's log says why"}
}
