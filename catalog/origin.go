package catalog

// Origin is where the text of a statement came from.
type Origin struct {
	// Dir is where its relative paths start.
	Dir string
	// IsConfined says that a network client wrote it, so that it reaches only what the server allows those.
	IsConfined bool `json:",omitempty"`
}
