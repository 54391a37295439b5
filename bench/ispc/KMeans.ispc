#define MAX_DIMS 64

export void KMeans(uniform int begin, uniform int end, uniform int count, uniform int k, uniform int dims,
                   const uniform float points[], const uniform float centroids[], uniform int cluster[]) {
    assert(dims <= MAX_DIMS);
    foreach (i = begin ... end) {
        // Gather each point once rather than once per centroid.
        float point[MAX_DIMS];
        for (uniform int d = 0; d < dims; d++)
            point[d] = points[i * dims + d];

        int nearest = 0;
        float least = 3.4028235e38f;
        for (uniform int c = 0; c < k; c++) {
            float distance = 0;
            for (uniform int d = 0; d < dims; d++) {
                float delta = point[d] - centroids[c * dims + d];
                distance += delta * delta;
            }
            if (distance < least) {
                least = distance;
                nearest = c;
            }
        }
        cluster[i] = nearest;
    }
}
