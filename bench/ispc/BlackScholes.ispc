static inline float normalCdf(float x) {
    float t = 1 / (1 + 0.2316419f * abs(x));
    float series =
        t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

export void BlackScholes(uniform int begin, uniform int end, uniform int count, uniform float rate,
                         const uniform float spot[], const uniform float strike[], const uniform float years[],
                         const uniform float volatility[], uniform float call[], uniform float put[]) {
    foreach (i = begin ... end) {
        float s = spot[i], k = strike[i], t = years[i], v = volatility[i];
        float spread = v * sqrt(t);
        float d1 = (log(s / k) + (rate + 0.5f * v * v) * t) / spread;
        float n1 = normalCdf(d1), n2 = normalCdf(d1 - spread);
        float discounted = k * exp(-rate * t);
        call[i] = s * n1 - discounted * n2;
        put[i] = discounted * (1 - n2) - s * (1 - n1);
    }
}
