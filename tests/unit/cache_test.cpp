#include "device/cache.h"
#include "device/disk_cache.h"
#include "device/memory_cache.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <fstream>
#include <thread>

namespace kiln {
namespace {

namespace fs = std::filesystem;

TEST(CacheKey, DependsOnThePartsAndOnWhereTheyEnd) {
    EXPECT_EQ(cacheKey({"ab", "c"}), cacheKey({"ab", "c"}));
    EXPECT_NE(cacheKey({"ab", "c"}), cacheKey({"ab", "d"}));
    EXPECT_NE(cacheKey({"ab", "c"}), cacheKey({"a", "bc"}));
}

TEST(MemoryCache, DropsWhatWasUsedLongestAgo) {
    MemoryCache cache(8);
    cache.store("a", "1111");
    cache.store("b", "2222");
    cache.store("b", "3333");
    EXPECT_EQ(cache.find("b"), "3333");
    EXPECT_EQ(cache.find("a"), "1111");
    cache.store("c", "4444");
    EXPECT_EQ(cache.find("a"), "1111");
    EXPECT_EQ(cache.find("b"), std::nullopt);
    cache.store("d", "too long to keep");
    EXPECT_EQ(cache.find("d"), std::nullopt);
}

class DiskCacheTest : public testing::Test {
protected:
    static fs::path makeFolder() {
        llvm::SmallString<128> path;
        EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("kiln-cache-test", path));
        return std::string(path);
    }

    /// Keys that share a subfolder.
    static std::string keyOf(int number) { return 'a' + cacheKey({std::to_string(number)}).substr(1); }

    ~DiskCacheTest() override { fs::remove_all(root); }

    const fs::path root = makeFolder();
    /// Each subfolder has room for two entries of `kilobyte`.
    const DiskCache cache{root / "new" / "folder", 16 * 2500};
    const std::string kilobyte = std::string(1000, 'k');
    const std::string key = keyOf(0);
    const fs::path file = cache.pathOf(key);
};

TEST_F(DiskCacheTest, FindsWhatWasStoredInFilesOfTheUserAlone) {
    EXPECT_EQ(cache.find(key), std::nullopt);
    const std::string contents("with\0zero", 9);
    cache.store(key, contents);
    EXPECT_EQ(cache.find(key), contents);
    for (const auto& entry : fs::recursive_directory_iterator(root))
        EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
}

TEST_F(DiskCacheTest, MissesADamagedEntryAndReplacesIt) {
    for (const size_t size : {0, 10, 500, 2000}) {
        cache.store(key, kilobyte);
        fs::resize_file(file, size);
        EXPECT_EQ(cache.find(key), std::nullopt) << size;
    }
    cache.store(key, kilobyte);
    std::fstream(file).seekp(700).put('x');
    EXPECT_EQ(cache.find(key), std::nullopt);
    cache.store(key, kilobyte);
    EXPECT_EQ(cache.find(key), kilobyte);
}

TEST_F(DiskCacheTest, MissesAnEntryUnderAnotherName) {
    cache.store(key, kilobyte);
    fs::rename(file, cache.pathOf(keyOf(1)));
    EXPECT_EQ(cache.find(keyOf(1)), std::nullopt);
}

TEST_F(DiskCacheTest, MissesAnEntryThatOthersMayWrite) {
    cache.store(key, kilobyte);
    fs::permissions(file, fs::perms::others_write, fs::perm_options::add);
    EXPECT_EQ(cache.find(key), std::nullopt);
}

TEST_F(DiskCacheTest, LeavesNothingWhereItCannotWrite) {
    fs::create_directories(file / "in the way");
    cache.store(key, kilobyte);
    EXPECT_EQ(cache.find(key), std::nullopt);
    EXPECT_EQ(std::distance(fs::directory_iterator(file.parent_path()), {}), 1);

    std::ofstream(root / "file") << "not a folder";
    const DiskCache blocked(root / "file", 1 << 20);
    blocked.store(key, kilobyte);
    EXPECT_EQ(blocked.find(key), std::nullopt);
}

TEST_F(DiskCacheTest, PrunesTheLeastRecentlyUsedAndOnlyItsOwn) {
    auto age = [](const fs::path& path, int hours) {
        fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hours));
    };
    cache.store(keyOf(0), kilobyte);
    cache.store(keyOf(1), kilobyte);
    const fs::path foreign = file.parent_path() / "notes.kiln";
    std::ofstream(foreign) << std::string(9000, 'n');
    age(foreign, 3);
    age(cache.pathOf(keyOf(0)), 2);
    age(cache.pathOf(keyOf(1)), 1);

    EXPECT_TRUE(cache.find(keyOf(0)));
    cache.store(keyOf(2), kilobyte);
    EXPECT_TRUE(cache.find(keyOf(0)));
    EXPECT_FALSE(cache.find(keyOf(1)));
    EXPECT_TRUE(cache.find(keyOf(2)));
    EXPECT_TRUE(fs::exists(foreign));
}

TEST_F(DiskCacheTest, ReadersSeeWholeEntriesWhileOthersWrite) {
    const DiskCache roomy(root, 1 << 24);
    roomy.store(key, kilobyte);
    std::vector<std::jthread> users(4);
    for (std::jthread& user : users)
        user = std::jthread([&] {
            for (int round = 0; round < 25; round++) {
                roomy.store(key, kilobyte);
                EXPECT_EQ(roomy.find(key), kilobyte);
            }
        });
}

} // namespace
} // namespace kiln
