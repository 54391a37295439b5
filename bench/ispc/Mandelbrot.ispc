export void Mandelbrot(uniform int begin, uniform int end, uniform int width, uniform int height,
                       uniform int maxIterations, uniform float step, uniform int iterations[]) {
    foreach (y = begin ... end, x = 0 ... width) {
        float cr = -2.2f + x * step, ci = -1.2f + y * step;
        float zr = 0, zi = 0;
        int n = 0;
        // z is dead once a lane leaves the loop, so its update needs no mask.
        while (and(n < maxIterations, zr * zr + zi * zi <= 4)) {
            float nextZr = zr * zr - zi * zi + cr, nextZi = 2 * zr * zi + ci;
            unmasked {
                zr = nextZr;
                zi = nextZi;
            }
            n++;
        }
        iterations[y * width + x] = n;
    }
}
