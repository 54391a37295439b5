#include "clr/questions.h"
#include "support/bytes.h"

namespace kiln::clr {

Recording::Recording(std::string_view saved) {
    for (ByteReader reader(saved); !reader.atEnd();) {
        auto question = reader.read<Question>();
        auto first = reader.read<int32_t>();
        auto second = reader.read<int32_t>();
        answers_[{question, first, second}] = reader.readText();
    }
}

std::string Recording::ask(Question question, int32_t first, int32_t second) {
    if (auto known = answers_.find({question, first, second}); known != answers_.end())
        return known->second;
    if (!source_)
        throw InternalError("the recording has no answer to question " + std::to_string(static_cast<int>(question)));
    std::string answer = source_->ask(question, first, second);
    return answers_[{question, first, second}] = std::move(answer);
}

std::string Recording::save() const {
    ByteWriter writer;
    for (const auto& [key, answer] : answers_) {
        std::apply([&](auto... parts) { (writer.write(parts), ...); }, key);
        writer.writeText(answer);
    }
    return writer.bytes();
}

} // namespace kiln::clr
