package kernel

// ShingleLen is the number of consecutive values in a shingle.
const ShingleLen = 5

// shingleFactors are odd and otherwise arbitrary: one for each value of a shingle, and one to mix their sum.
var shingleFactors = [ShingleLen + 1]uint32{0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F, 0x165667B1, 0x7FEB352D}

// HashShingles sets each hashes[i] to a hash of the shingle that starts at
// values[i]. The high bits are the best mixed. It returns the sum of the hashes' squares.
func HashShingles(hashes []uint32, values []int32) (checksum uint64) {
	if len(hashes) == 0 {
		return 0
	}
	values, f := values[:len(hashes)+ShingleLen-1], &shingleFactors
	done, checksum := vectorHashShingles(hashes, values)
	for i := done; i < len(hashes); i++ {
		v := (*[ShingleLen]int32)(values[i:])
		hash := uint32(v[0])*f[0] + uint32(v[1])*f[1] + uint32(v[2])*f[2] + uint32(v[3])*f[3] + uint32(v[4])*f[4]
		hash = (hash ^ hash>>16) * f[ShingleLen]
		hashes[i] = hash
		checksum += uint64(hash) * uint64(hash)
	}
	return checksum
}
