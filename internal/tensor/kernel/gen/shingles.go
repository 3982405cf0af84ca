package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// hashShingles is the loop of kernel.HashShingles, which has the factors.
func hashShingles() {
	const shingle, lanes = 5, vectorBytes / 4
	function("hashShinglesInt32", "func(dst, src, factors *byte, n int) (checksum uint64)")
	dst, src, table := arrayOf("dst", 4), arrayOf("src", 4), arrayOf("factors", 4)
	var factors [shingle + 1]reg.VecVirtual
	for i := range factors {
		factors[i] = YMM()
		VPBROADCASTD(table.at(i), factors[i])
	}
	squares := zero()
	loop(func() {
		for i := 0; i < group; i += lanes {
			hash, term := YMM(), YMM()
			VPMULLD(src.at(i), factors[0], hash)
			for k := 1; k < shingle; k++ {
				VPMULLD(src.at(i+k), factors[k], term)
				VPADDD(term, hash, hash)
			}
			VPSRLD(U8(16), hash, term)
			VPXOR(term, hash, hash)
			VPMULLD(factors[shingle], hash, hash)
			VMOVDQU(hash, dst.at(i))
			VPSRLQ(U8(32), hash, term)
			for _, v := range []reg.VecVirtual{hash, term} {
				VPMULUDQ(v, v, v)
				VPADDQ(v, squares, squares)
			}
		}
	}, src, dst)
	checksum := GP64()
	VMOVQ(reduce(binary(VPADDQ), 8, squares).AsX(), checksum)
	Store(checksum, Return("checksum"))
	finish()
}
