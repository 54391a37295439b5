// The workloads in CUDA C: the algorithms of Kiln.Bench/Workloads, one item per thread, with the same order of
// floating-point operations. Each kernel takes the arguments of its workload's launch, in order.
#include <cfloat>
#include <cstdint>

#define KERNEL extern "C" __global__ void

template <class T>
using In = const T* __restrict__;
template <class T>
using Out = T* __restrict__;

static __device__ int itemX() { return blockIdx.x * blockDim.x + threadIdx.x; }
static __device__ int itemY() { return blockIdx.y * blockDim.y + threadIdx.y; }
static __device__ int clamp(int value, int low, int high) { return min(max(value, low), high); }

static __device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
static __device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
static __device__ float3 operator*(float3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
static __device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static __device__ float3 normalize(float3 a) {
    float length = sqrtf(dot(a, a));
    return {a.x / length, a.y / length, a.z / length};
}

static __device__ float normalCdf(float x) {
    float t = 1 / (1 + 0.2316419f * fabsf(x));
    float series =
        t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

KERNEL BlackScholes(int count, float rate, In<float> spot, In<float> strike, In<float> years, In<float> volatility,
                    Out<float> call, Out<float> put) {
    int i = itemX();
    if (i >= count)
        return;
    float s = spot[i], k = strike[i], t = years[i], v = volatility[i];
    float spread = v * sqrtf(t);
    float d1 = (logf(s / k) + (rate + 0.5f * v * v) * t) / spread;
    float n1 = normalCdf(d1), n2 = normalCdf(d1 - spread);
    float discounted = k * expf(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1 - n2) - s * (1 - n1);
}

KERNEL Convolution(int width, int height, int radius, In<float> image, In<float> weights, Out<float> blurred) {
    int x = itemX(), y = itemY();
    if (x >= width || y >= height)
        return;
    float sum = 0;
    int tap = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        int row = clamp(y + dy, 0, height - 1) * width;
        for (int dx = -radius; dx <= radius; dx++)
            sum += weights[tap++] * image[row + clamp(x + dx, 0, width - 1)];
    }
    blurred[y * width + x] = sum;
}

KERNEL Hash(int count, int rounds, In<uint64_t> keys, Out<uint32_t> digests) {
    int i = itemX();
    if (i >= count)
        return;
    uint64_t wide = keys[i];
    uint32_t narrow = i;
    for (int round = 0; round < rounds; round++) {
        wide = (wide ^ (wide >> 29)) * 0xD1342543DE82EF95 + narrow;
        uint32_t mixed = narrow ^ uint32_t(wide >> 32);
        narrow = (mixed << 13 | mixed >> 19) * 0x9E3779B1 + round;
    }
    digests[i] = narrow ^ uint32_t(wide);
}

KERNEL KMeans(int count, int k, int dims, In<float> points, In<float> centroids, Out<int> cluster) {
    int i = itemX();
    if (i >= count)
        return;
    int nearest = 0;
    float least = FLT_MAX;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int d = 0; d < dims; d++) {
            float delta = points[i * dims + d] - centroids[c * dims + d];
            distance += delta * delta;
        }
        if (distance < least) {
            least = distance;
            nearest = c;
        }
    }
    cluster[i] = nearest;
}

KERNEL Mandelbrot(int width, int height, int maxIterations, float step, Out<int> iterations) {
    int x = itemX(), y = itemY();
    if (x >= width || y >= height)
        return;
    float cr = -2.2f + x * step, ci = -1.2f + y * step;
    float zr = 0, zi = 0;
    int n = 0;
    while (n < maxIterations && zr * zr + zi * zi <= 4) {
        float nextZr = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = nextZr;
        n++;
    }
    iterations[y * width + x] = n;
}

KERNEL MatMul(int size, In<float> a, In<float> b, Out<float> product) {
    int column = itemX(), row = itemY();
    if (column >= size || row >= size)
        return;
    float sum = 0;
    for (int k = 0; k < size; k++)
        sum += a[row * size + k] * b[k * size + column];
    product[row * size + column] = sum;
}

struct CounterRandom {
    uint64_t key, counter;

    __device__ double nextUniform() {
        uint64_t z = key + ++counter * 0x9E3779B97F4A7C15;
        z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
        z ^= z >> 31;
        return (int64_t(z >> 11) + 1) * 0x1p-53;
    }

    __device__ double nextNormal() {
        double radius = sqrt(-2 * log(nextUniform()));
        return radius * cos(6.283185307179586 * nextUniform());
    }
};

KERNEL MonteCarlo(int paths, int steps, uint64_t seed, double spot, double strike, double drift, double diffusion,
                  double discount, Out<double> payoff) {
    int path = itemX();
    if (path >= paths)
        return;
    CounterRandom random{seed, uint64_t(path) << 32};
    double price = spot, total = 0;
    for (int step = 0; step < steps; step++) {
        price *= exp(drift + diffusion * random.nextNormal());
        total += price;
    }
    payoff[path] = discount * fmax(total / steps - strike, 0.0);
}

KERNEL NBody(int count, float softening, In<float3> position, In<float> mass, Out<float3> acceleration) {
    int i = itemX();
    if (i >= count)
        return;
    float3 self = position[i], sum{};
    for (int j = 0; j < count; j++) {
        float3 offset = position[j] - self;
        float squared = dot(offset, offset) + softening;
        sum = sum + offset * (mass[j] / (squared * sqrtf(squared)));
    }
    acceleration[i] = sum;
}

struct Sphere {
    float3 centre;
    float radius;
    float3 color;
    float reflectivity;
};

static __device__ int nearest(In<Sphere> spheres, int count, float3 origin, float3 direction, float& distance) {
    int hit = -1;
    distance = FLT_MAX;
    for (int s = 0; s < count; s++) {
        float3 toCentre = spheres[s].centre - origin;
        float along = dot(toCentre, direction);
        float discriminant = along * along - dot(toCentre, toCentre) + spheres[s].radius * spheres[s].radius;
        if (discriminant <= 0)
            continue;
        float t = along - sqrtf(discriminant);
        if (t > 0 && t < distance) {
            distance = t;
            hit = s;
        }
    }
    return hit;
}

KERNEL RayTracer(int width, int height, int bounces, float3 light, float3 sky, In<Sphere> spheres, int sphereCount,
                 Out<float3> image) {
    int x = itemX(), y = itemY();
    if (x >= width || y >= height)
        return;
    float3 origin{}, color{};
    float3 direction = normalize({x - 0.5f * width, 0.5f * height - y, float(height)});
    float weight = 1;
    for (int bounce = 0; bounce < bounces; bounce++) {
        float distance;
        int hit = nearest(spheres, sphereCount, origin, direction, distance);
        if (hit < 0) {
            color = color + sky * weight;
            break;
        }

        Sphere sphere = spheres[hit];
        origin = origin + direction * distance;
        float3 normal = normalize(origin - sphere.centre);
        origin = origin + normal * 0.001f;

        float diffuse = dot(normal, light);
        if (diffuse < 0 || nearest(spheres, sphereCount, origin, light, distance) >= 0)
            diffuse = 0;
        color = color + sphere.color * (weight * (1 - sphere.reflectivity) * (0.1f + diffuse));

        weight *= sphere.reflectivity;
        direction = direction - normal * (2 * dot(direction, normal));
    }
    image[y * width + x] = color;
}

KERNEL Saxpy(int count, float a, In<float> x, In<float> y, Out<float> result) {
    int i = itemX();
    if (i < count)
        result[i] = a * x[i] + y[i];
}

KERNEL SpMV(int rows, In<int> rowStart, In<int> columns, In<float> values, In<float> vector, Out<float> product) {
    int row = itemX();
    if (row >= rows)
        return;
    float sum = 0;
    for (int j = rowStart[row]; j < rowStart[row + 1]; j++)
        sum += values[j] * vector[columns[j]];
    product[row] = sum;
}

KERNEL Stencil(int width, int height, float alpha, In<float> source, Out<float> target) {
    int x = itemX(), y = itemY();
    if (x >= width || y >= height)
        return;
    int i = y * width + x;
    float centre = source[i];
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
        target[i] = centre;
        return;
    }
    float around = source[i - 1] + source[i + 1] + source[i - width] + source[i + width];
    target[i] = centre + alpha * (around - 4 * centre);
}
