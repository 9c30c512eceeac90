// An output folder, held from before its input is made or read until its new profile is in place.
#pragma once

#include "host/render/folder/output_folder.hpp"
#include "host/render/folder/staged_folder.hpp"

namespace opstamp {

class ProfileWriter {
 public:
  // `inputs` are the command's. Throws Error as StagedFolder does.
  ProfileWriter(const std::filesystem::path& folder, std::span<const std::filesystem::path> inputs);

  // Where to record a capture that should outlast a failure. It spares any earlier profile.
  std::filesystem::path start_recording();
  // Where to put one that is of no use unless its decoding succeeds.
  std::filesystem::path staged_capture() { return folder_.stage() / kCaptureName; }

  // Decodes `input` in place of the earlier profile. If it throws Error, that profile is as it was.
  WrittenFolder write(const std::filesystem::path& input, const OutputOptions& options);

 private:
  void place_capture(const std::filesystem::path& capture, bool only_ops);

  StagedFolder folder_;
  bool is_recording_ = false;
};

// The files that a decode must not replace. A capture in the folder itself is not one, since it stays.
std::vector<std::filesystem::path> inputs_of_decode(const std::filesystem::path& input,
                                                    const std::filesystem::path& folder,
                                                    const std::filesystem::path& expect);

}  // namespace opstamp
