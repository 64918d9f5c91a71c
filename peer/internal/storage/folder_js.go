package storage

// bind has nothing to do: a browser has no data folder, and its databases are named for their server.
func bind(Store, Place) error { return nil }
