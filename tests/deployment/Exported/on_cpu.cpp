#include "Blur.h"
#include "Saxpy.h"
#include "Weigh.h"

#include <algorithm>
#include <iostream>
#include <numeric>
#include <thread>
#include <vector>

int main() {
    // Enough for the stores that bypass the caches, from an odd address.
    constexpr int count = 9'000'001;
    std::vector<float> x(count), y(count + 1, 1);
    std::iota(x.begin(), x.end(), 0.0F);
    Saxpy_arguments saxpy = {.a = 0.5F, .x = x.data(), .x_length = count, .y = y.data() + 1, .y_length = count};
    Saxpy_fault fault = {}, other = {};
    std::jthread half([&] { Saxpy_run_part(&saxpy, count, 0, 1001, &other); });
    int status = Saxpy_run_part(&saxpy, count, 1001, count, &fault);
    half.join();
    const bool isRight = std::equal(x.begin(), x.end(), y.begin() + 1, [](float a, float b) { return b == a / 2 + 1; });
    std::cout << "saxpy: " << status << ' ' << isRight << '\n';

    saxpy.x_length = 77;
    status = Saxpy_run(&saxpy, 78, &fault);
    std::cout << "fault: " << status << " at " << fault.index[0] << ": " << Saxpy_describe(fault.site) << '\n';

    std::vector<Weigh_Particle_t> particles(100, {.Kind = 0, .bytes = {}, .Position = {1, 2, 3}, .Mass = 0});
    particles[5].Kind = 3;
    int32_t heavy = 0;
    const Weigh_arguments weigh = {.particles = particles.data(),
                                   .particles_length = 100,
                                   .operator_ = {100, 10, 1},
                                   .Weigh_Limit = 130,
                                   .tally_Heavy = &heavy};
    Weigh_fault unused;
    status = Weigh_run(&weigh, 100, &unused);
    std::cout << "weigh: " << status << ' ' << particles[4].Mass << ' ' << particles[5].Mass << ' ' << heavy << '\n';

    const Blur_arguments blur = {x.data(), 3, 500, y.data(), 500, 3};
    Blur_fault none;
    status = Blur_run(&blur, 500, 3, &none);
    std::cout << "blur: " << status << ' ' << y[0] << ' ' << y[750] << ' ' << y[1499] << '\n';
}
