export void Hash(uniform int begin, uniform int end, uniform int count, uniform int rounds, const uniform uint64 keys[],
                 uniform uint32 digests[]) {
    foreach (i = begin ... end) {
        uint64 wide = keys[i];
        uint32 narrow = i;
        for (uniform int r = 0; r < rounds; r++) {
            wide = (wide ^ (wide >> 29)) * 0xD1342543DE82EF95ull + narrow;
            uint32 mixed = narrow ^ (uint32)(wide >> 32);
            narrow = (mixed << 13 | mixed >> 19) * 0x9E3779B1u + r;
        }
        digests[i] = narrow ^ (uint32)wide;
    }
}
