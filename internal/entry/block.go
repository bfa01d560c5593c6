package entry

// AppendBlock is append for a few bytes. Where both slices have the capacity it
// copies a whole block, and so scribbles past the end of its result: that costs
// less than the branches on a length that is different every time. It
// reads past the end of src too, which must not be a user's slice.
func AppendBlock(dst, src []byte) []byte {
	const block = 64
	if len(src) > block || cap(src) < block || cap(dst)-len(dst) < block {
		return append(dst, src...)
	}
	to, from := dst[len(dst):][:block], src[:block]
	*(*[16]byte)(to) = [16]byte(from)
	*(*[16]byte)(to[16:]) = [16]byte(from[16:])
	*(*[16]byte)(to[32:]) = [16]byte(from[32:])
	*(*[16]byte)(to[48:]) = [16]byte(from[48:])
	return dst[:len(dst)+len(src)]
}
