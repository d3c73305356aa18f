package textfile

// IsPlain reports whether the file's own bytes are its text, so that it may be cut at any newline.
func (f File) IsPlain() bool { return f.direct && !f.returns && f.folder == nil }
