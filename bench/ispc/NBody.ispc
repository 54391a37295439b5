#include "vec3.isph"

export void NBody(uniform int begin, uniform int end, uniform int count, uniform float softening,
                  const uniform Vec3 position[], const uniform float mass[], uniform Vec3 acceleration[]) {
    foreach (i = begin ... end) {
        Vec3 self = position[i], sum = {0, 0, 0};
        for (uniform int j = 0; j < count; j++) {
            Vec3 other = position[j];
            Vec3 offset = other - self;
            float squared = dot(offset, offset) + softening;
            sum = sum + offset * (mass[j] / (squared * sqrt(squared)));
        }
        acceleration[i] = sum;
    }
}
