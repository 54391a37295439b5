#pragma once

namespace kiln {

/// Whether the system shows this process a device file of any GPU. Without one, only a software driver can work.
bool hasGpuNodes();

} // namespace kiln
