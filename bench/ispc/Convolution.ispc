static inline float blur(int x, uniform int y, uniform bool nearEdge, uniform int width, uniform int height,
                         uniform int radius, const uniform float image[], const uniform float weights[]) {
    float sum = 0;
    uniform int tap = 0;
    for (uniform int dy = -radius; dy <= radius; dy++) {
        uniform int row = clamp(y + dy, 0, height - 1) * width;
        for (uniform int dx = -radius; dx <= radius; dx++)
            sum += weights[tap++] * (nearEdge ? image[row + clamp(x + dx, 0, width - 1)] : image[row + x + dx]);
    }
    return sum;
}

export void Convolution(uniform int begin, uniform int end, uniform int width, uniform int height,
                        uniform int radius, const uniform float image[], const uniform float weights[],
                        uniform float blurred[]) {
    for (uniform int y = begin; y < end; y++) {
        foreach (x = 0 ... width) {
            // Clamping x turns loads into gathers, so only gangs at an edge do it.
            if (any(or(x < radius, x >= width - radius)))
                blurred[y * width + x] = blur(x, y, true, width, height, radius, image, weights);
            else
                blurred[y * width + x] = blur(x, y, false, width, height, radius, image, weights);
        }
    }
}
