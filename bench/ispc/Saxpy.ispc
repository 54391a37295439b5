export void Saxpy(uniform int begin, uniform int end, uniform int count, uniform float a, const uniform float x[],
                  const uniform float y[], uniform float result[]) {
    foreach (i = begin ... end)
        result[i] = a * x[i] + y[i];
}
