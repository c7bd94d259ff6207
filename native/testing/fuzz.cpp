// Random models tag random texts. Offsets must be sound, a batch must change nothing, every
// instruction set must agree with the portable one, and a damaged model may only throw.
//
// scripts/fuzz_core builds it for libFuzzer, or with a `main` that feeds it seeded bytes.
#include <cstdio>
#include <cstdlib>

#include "../decoding/loss.h"
#include "random_model.h"

namespace laminer::testing {
namespace {

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "Not true: %s\n", claim);
  std::abort();
}

std::u32string random_text(Choices& choose) {
  std::u32string text;
  for (size_t n_parts = choose.below(60); n_parts && choose.are_left(); --n_parts) {
    switch (choose.below(8)) {
      case 0:
        text += static_cast<char32_t>(choose.below(256));
        break;
      case 1:
        text += static_cast<char32_t>(choose.below(17) << 16 | choose.below(256) << 8 |
                                      choose.below(256));
        break;
      case 2:
        text += ' ';
        break;
      case 3:
        if (size_t copies = choose.below(256); copies > 250 && text.size() < 200) {
          std::u32string end = text.substr(text.size() - std::min<size_t>(text.size(), 3));
          for (size_t n = 1 + 130 * (copies - 251); n; --n) text += end;
        }
        break;
      default:
        text += choose.among<Text>(
            {U"a",         U"Oslo",       U"OSLOS",      U"Mr.",    U"e.g.",   U"U.S.",
             U"n't",       U"'s",         U"\u2019ll",   U"1",      U"-",      U".",
             U",",         U". ",         U"\n",         U"\r\n",   U"\n\n",   U"\t",
             U"-\n",       U"&amp;",      U"&#1;",       U"&#x41;", U"&#",     U";",
             U"&NewLine;", U"http://",    U"www.",       U"@",      U"\u0301", U"\u200d",
             U"\u00ad",    U"\U0001f1f3", U"\U0001f600", U"\u3002", U"\u4e2d", U")",
             U"A van B\n", U"a Oslo .",   U"a-Oslo"});
    }
  }
  return text;
}

Document random_document(Choices& choose) {
  Document document{random_text(choose), {}};
  if (choose.below(4) < 3) return document;
  document.sentences.emplace(1);
  for (Index start = 0, end; (end = start + 1 + choose.below(90)) <= std::ssize(document.text);) {
    if (choose.below(4) == 3) document.sentences->emplace_back();
    document.sentences->back().emplace_back(start, end);
    start = end + choose.below(2);
  }
  return document;
}

bool are_equal(const Span& a, const Span& b) {
  return a.start == b.start && a.end == b.end && a.label == b.label && a.score == b.score;
}

// Each span that is well above the threshold on one side has about its score on the other.
void compare(const std::vector<Span>& ours, const std::vector<Span>& theirs, double min_score) {
  for (const Span& span : ours) {
    auto is_like = [&](const Span& other) {
      return other.start == span.start && other.end == span.end && other.label == span.label &&
             std::abs(other.score - span.score) < 0.02;
    };
    require(span.score < min_score + 0.02 || std::ranges::any_of(theirs, is_like), "kernels agree");
  }
}

void check_loss(const Model& model, Choices& choose) {
  const Crf& crf = model.crfs[0];
  const Index n_tags = crf.tags.size(), n_tokens = 1 + choose.below(4), size = n_tokens * n_tags;
  std::vector<float> scores(size), gradients(size);
  auto allowed = std::make_unique<bool[]>(size);
  for (Index i = 0; i < size; ++i) {
    scores[i] = choose.below(256) / 8.f;
    allowed[i] = i % n_tags == crf.tags.outside() || choose.flag();
  }
  CrfLoss sum(model.kernels, crf);
  sum.add_chain({scores.data(), n_tokens, n_tags, false}, allowed.get(), 1, gradients.data());
  require(sum.loss > -1e-3, "the loss is no less than 0");
}

void check(Choices choose) {
  const RandomModel random(choose);
  const auto usable = usable_kernels();
  const Kernels& kernels = *usable[choose.below(usable.size())];
  const double min_score = choose.among({0.0, 0.0, 0.05, 0.3, 1e-9});
  std::vector<Document> documents(1 + choose.below(4));
  for (Document& document : documents) document = random_document(choose);
  FakeHost host(random.vector_width);
  try {
    auto model = random.build(kernels);
    auto found = Tagging(*model, host, min_score).tag(documents);
    for (size_t number = 0; number < documents.size(); ++number) {
      for (const Span& span : found[number]) {
        require(0 <= span.start && span.start < span.end, "a span is not empty");
        require(span.end <= std::ssize(documents[number].text), "a span lies in its text");
        require(0 <= span.label && span.label < model->crfs[0].tags.n_labels, "a label exists");
        require(0 <= span.score && span.score <= 1, "a score is a probability");
      }
    }
    if (random.is_damaged) return;
    auto alone = Tagging(*model, host, min_score).tag({&documents.back(), 1});
    require(std::ranges::equal(alone[0], found.back(), are_equal), "a batch changes nothing");
    check_loss(*model, choose);
    if (min_score < 0.01 || &kernels == usable.back()) return;
    auto portable =
        Tagging(*random.build(*usable.back()), host, min_score).tag({&documents.back(), 1});
    compare(alone[0], portable[0], min_score);
    compare(portable[0], alone[0], min_score);
  } catch (const std::invalid_argument&) {
    require(random.is_damaged, "a whole model is accepted");
  } catch (const std::range_error&) {
    require(random.is_damaged, "a whole model's scores are finite");
  }
}

}  // namespace
}  // namespace laminer::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  laminer::testing::check(laminer::testing::Choices({bytes, size}));
  return 0;
}

#ifdef LAMINER_SEEDED
int main(int n_arguments, char** arguments) {
  std::mt19937 random(0);
  std::vector<uint8_t> bytes(600);
  for (int runs = n_arguments > 1 ? std::atoi(arguments[1]) : 100; runs > 0; --runs) {
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random());
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
  for (const auto* kernels : laminer::usable_kernels()) std::printf("%s passed\n", kernels->name);
}
#endif
