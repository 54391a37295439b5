#pragma once

#include "clr/clr.h"
#include "kiln/kiln.h"

#include <string>
#include <string_view>

/// Each target reads one input. It may throw, and must do nothing worse.
namespace kiln::fuzz {

/// A recording whose IL is damaged, through the decoder and the importer.
void importCil(std::string_view recording);
/// Any bytes as a recording, through the decoders of all its answers.
void readRecording(std::string_view recording);
/// Any bytes as a file in the cache, and as the contents of an entry of each kind.
void readCacheEntry(std::string_view bytes);
/// Any bytes as a precompiled kernel, both as they are and behind a valid checksum.
void loadImage(std::string_view bytes);

/// Changes the IL or the clauses of one method, and returns the recording's new size.
size_t mutateCil(uint8_t* recording, size_t size, size_t capacity, unsigned seed);

/// Fills the folders cache and image in `corpus` by compiling the recordings in its folder recording.
void writeSeeds(const std::string& corpus);

/// The launch that a recording is of. Any group has 32 items.
kiln_request requestOf(clr::Clr& clr);

} // namespace kiln::fuzz
