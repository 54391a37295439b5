struct CounterRandom {
    uniform uint64 key;
    uint64 counter;
};

static inline double nextUniform(CounterRandom &stream) {
    stream.counter += 1;
    uint64 z = stream.key + stream.counter * 0x9E3779B97F4A7C15ull;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ull;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBull;
    z ^= z >> 31;
    return (double)((int64)(z >> 11) + 1) * (1.0d / 9007199254740992.0d);
}

static inline double nextNormal(CounterRandom &stream) {
    double radius = sqrt(-2 * log(nextUniform(stream)));
    return radius * cos(6.283185307179586d * nextUniform(stream));
}

export void MonteCarlo(uniform int begin, uniform int end, uniform int paths, uniform int steps, uniform uint64 seed,
                       uniform double spot, uniform double strike, uniform double drift, uniform double diffusion,
                       uniform double discount, uniform double payoff[]) {
    foreach (path = begin ... end) {
        CounterRandom stream = {seed, (uint64)path << 32};
        double price = spot, total = 0;
        for (uniform int step = 0; step < steps; step++) {
            price *= exp(drift + diffusion * nextNormal(stream));
            total += price;
        }
        payoff[path] = discount * max(total / steps - strike, 0.0d);
    }
}
