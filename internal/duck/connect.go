package duck

import "context"

// Connect opens another connection to the database, for another goroutine. It has only
// the global settings. Close its Conn alone, which may outlast the database's own.
func (db *DB) Connect(ctx context.Context) (*DB, error) {
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &DB{Conn: conn, pool: db.pool}, nil
}
