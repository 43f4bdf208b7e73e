// The sparse memory file in which the program's processes keep their tables (libcoz/heap/segments.h).
#pragma once

#include <cstdint>
#include <vector>

#include "base/files/descriptor.h"
#include "heap/segments.h"

namespace causal::heap {

class TableStore {
 public:
  // Says in `session` where the file is. Throws Error.
  explicit TableStore(shared::Session& session);

  // The pieces of one process. Their memory is freed along with this.
  class Pieces {
   public:
    explicit Pieces(const TableStore& store) : store_(store) {}
    ~Pieces();
    Pieces(Pieces&&) = default;

    // Null if there is no such piece, or no room to map it.
    void* map(std::uint64_t offset, std::uint64_t size);

   private:
    struct Piece {
      void* memory;
      std::uint64_t size;
    };

    const TableStore& store_;
    std::vector<Piece> pieces_;
  };

 private:
  Descriptor file_;
  std::uint64_t size_;
};

}  // namespace causal::heap
