export void MatMul(uniform int begin, uniform int end, uniform int size, const uniform float a[],
                   const uniform float b[], uniform float product[]) {
    for (uniform int row = begin; row < end; row++) {
        foreach (column = 0 ... size) {
            float sum = 0;
            for (uniform int k = 0; k < size; k++)
                sum += a[row * size + k] * b[k * size + column];
            product[row * size + column] = sum;
        }
    }
}
