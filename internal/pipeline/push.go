package pipeline

import (
	"context"

	"tributary/internal/model"
)

func (r run) push(context.Context) error { return nil }

func (l *lakeRun) pushModels() map[string]model.Compute { return nil }
