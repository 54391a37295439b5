#include "import/il.h"
#include "import/import.h"
#include "support/bytes.h"
#include "support/llvm_errors.h"
#include "targets.h"

#include <random>

namespace kiln::fuzz {
namespace {

using clr::Question;

struct Answer {
    Question question;
    int32_t first;
    /// Within the recording.
    std::string_view bytes;
};

std::vector<Answer> answersIn(std::string_view recording) {
    std::vector<Answer> answers;
    for (ByteReader in(recording); !in.atEnd();) {
        const auto question = in.read<Question>();
        const auto operands = in.read<std::array<int32_t, 2>>();
        answers.push_back({question, operands[0], in.readText()});
    }
    return answers;
}

/// Keeps the length, so that most branches and clauses stay valid.
void mutateIl(std::span<char> il, std::minstd_rand& random) {
    std::vector<size_t> starts;
    try {
        for (const il::Instruction& instruction : il::decode({il.data(), il.size()}))
            starts.push_back(instruction.offset);
    } catch (const InternalError&) {
        starts = {random() % il.size()};
    }
    const size_t count = starts.size(), at = random() % count, other = random() % count;
    starts.push_back(il.size());
    const auto instruction = [&](size_t index) { return il.subspan(starts[index], starts[index + 1] - starts[index]); };
    const std::span<char> target = instruction(at), source = instruction(other);
    switch (random() % 6) {
    case 0: target[0] = static_cast<char>(random() % 0xE1); break;
    case 1: target[0] = static_cast<char>(target[0] + random() % 9 - 4); break;
    case 2: target[random() % target.size()] ^= static_cast<char>(1 << random() % 8); break;
    case 3: std::ranges::fill(target, 0); break;
    case 4: std::rotate(target.begin(), target.end(), instruction(std::min(at + 1, count - 1)).end()); break;
    default:
        if (source.size() <= target.size() && at != other)
            std::fill(std::ranges::copy(source, target.begin()).out, target.end(), 0);
    }
}

} // namespace

kiln_request requestOf(clr::Clr& clr) {
    const std::vector<const clr::Type*>& indices = clr.launchBody().parameters;
    if (indices.empty() || indices.size() > 3)
        throw InternalError("this is no body of a launch");
    kiln_request request{};
    request.rank = static_cast<int32_t>(indices.size());
    request.long_index = indices[0]->kind == clr::TypeKind::I64;
    request.bounds_checks = 1;
    request.stack_limit = 32 << 10;
    if (indices[0]->kind == clr::TypeKind::Struct) {
        request.rank = indices[0]->is("Kiln.Group") ? 1 : indices[0]->is("Kiln.Group2D") ? 2 : 3;
        std::ranges::copy(std::array{32, 1, 1}, request.group_size);
    }
    return request;
}

void importCil(std::string_view recording) {
    clr::Recording answers(recording);
    clr::Clr clr(answers);
    const kiln_request request = requestOf(clr);
    GroupShape group;
    std::ranges::copy(request.group_size, group.size.begin());
    group.subgroupSize = group ? 32 : 0;
    const auto context = makeContext();
    verify(*importKernel(*context, clr, {}, request.rank, request.long_index, group).module, "import");
}

void readRecording(std::string_view recording) {
    clr::Recording answers(recording);
    if (clr::Recording(answers.save()).save() != answers.save())
        std::abort();
    clr::Clr clr(answers);
    for (const auto& [question, handle, bytes] : answersIn(recording)) {
        switch (question) {
        case Question::Type:
            // A layout takes time and memory in proportion to the struct, whose members are no larger.
            if (clr.type(handle).size <= 1 << 16)
                clr.layout(clr.type(handle));
            break;
        case Question::Layout: clr.declaredFields(clr.type(handle)); break;
        case Question::Columns: clr.columns(clr.type(handle)); break;
        case Question::Field: clr.field(handle); break;
        case Question::Method: clr.method(handle); break;
        case Question::MethodBody: il::decode(clr.body(clr.method(handle)).il); break;
        case Question::Class: clr.classOf(handle); break;
        case Question::Classes: clr.capturedClasses(); break;
        default: break;
        }
    }
}

size_t mutateCil(uint8_t* recording, size_t size, size_t /*capacity*/, unsigned seed) {
    const std::span bytes(reinterpret_cast<char*>(recording), size);
    std::vector<Answer> bodies = answersIn({bytes.data(), size});
    clr::Recording answers(std::string_view(bytes.data(), size));
    clr::Clr clr(answers);
    std::erase_if(bodies, [&](const Answer& answer) {
        if (answer.question != Question::MethodBody || ByteReader(answer.bytes).readText().empty())
            return true;
        // Intrinsics rely on how Kiln's own IL calls them.
        const clr::Type& owner = *clr.method(answer.first).owner;
        return owner.has(clr::Type::Library) && owner.name.starts_with("Kiln.");
    });
    if (bodies.empty())
        return size;

    // The first methods are the generated ones, and the later ones mostly the library's.
    std::minstd_rand random(seed);
    ByteReader body(bodies[random() % (1 + random() % bodies.size())].bytes);
    const std::string_view il = body.readText();
    char* const start = &bytes[il.data() - bytes.data()];
    const size_t rest = body.remaining();
    body.read<int32_t>();
    body.readList<clr::Handle>();
    const size_t clauseBytes = body.readList<clr::Clause>().size() * sizeof(clr::Clause);
    if (clauseBytes == 0 || random() % 4) {
        mutateIl({start, il.size()}, random);
    } else {
        char* const word = start + il.size() + rest - clauseBytes + random() % (clauseBytes / 4) * 4;
        *word = static_cast<char>(*word + random() % 17 - 8);
    }
    return size;
}

} // namespace kiln::fuzz
