export void Stencil(uniform int begin, uniform int end, uniform int width, uniform int height, uniform float alpha,
                    const uniform float source[], uniform float target[]) {
    for (uniform int y = begin; y < end; y++) {
        foreach (x = 0 ... width) {
            int i = y * width + x;
            float value = source[i];
            if (y > 0 && y < height - 1 && and(x > 0, x < width - 1)) {
                float around = source[i - 1] + source[i + 1] + source[i - width] + source[i + width];
                value += alpha * (around - 4 * value);
            }
            target[i] = value;
        }
    }
}
