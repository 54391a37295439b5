// Deliberately scalar: on Zen 5 this beats both foreach over rows and foreach within a row,
// whose gathers cost more than they save. It also keeps the C# order of summation.
export void SpMV(uniform int begin, uniform int end, uniform int rows, const uniform int rowStart[],
                 const uniform int columns[], const uniform float values[], const uniform float vector[],
                 uniform float product[]) {
    for (uniform int row = begin; row < end; row++) {
        uniform float sum = 0;
        for (uniform int j = rowStart[row]; j < rowStart[row + 1]; j++)
            sum += values[j] * vector[columns[j]];
        product[row] = sum;
    }
}
