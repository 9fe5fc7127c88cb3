#include "knowledge/plugin_releases.hpp"

#include <gtest/gtest.h>

namespace ldwhy {
namespace {

TEST(PluginReleases, FollowThePins) {
  EXPECT_EQ(plugin_release_for("torchvision", "torch", "2.5.1"), "0.20.1");
  EXPECT_EQ(plugin_release_for("torchvision", "torch", "2.0.0"), "0.15.1");
  EXPECT_EQ(plugin_release_for("torchaudio", "torch", "2.0.1"), "2.0.2");
  EXPECT_EQ(plugin_release_for("torchtext", "torch", "2.2.2"), "0.17.2");
  EXPECT_TRUE(knows_plugin_releases("torchvision", "torch", "2.5.1"));
}

TEST(PluginReleases, TakeTheNewestOfSeveral) {
  EXPECT_EQ(plugin_release_for("xformers", "torch", "2.5.1"), "0.0.29.post1");
}

TEST(PluginReleases, TakeAPinOfOneSeriesForAllOfIt) {
  EXPECT_EQ(plugin_release_for("tensorflow-text", "tensorflow", "2.15.0"), "2.15.0");
  EXPECT_EQ(plugin_release_for("tensorflow-text", "tensorflow", "2.15.1"), "2.15.0");
}

TEST(PluginReleases, KnowOfAReleaseThatAPluginSkipped) {
  EXPECT_EQ(plugin_release_for("vllm", "torch", "2.4.1"), "");
  EXPECT_TRUE(knows_plugin_releases("vllm", "torch", "2.4.1"));
}

TEST(PluginReleases, ClaimNothingOnceAPluginStopsPinning) {
  for (const char* release : {"2.3.0", "2.6.0"}) {
    EXPECT_EQ(plugin_release_for("torchtext", "torch", release), "");
    EXPECT_FALSE(knows_plugin_releases("torchtext", "torch", release));
  }
}

TEST(PluginReleases, KnowNothingBeyondTheTable) {
  EXPECT_FALSE(knows_plugin_releases("torchvision", "torch", "99.0.0"));
  EXPECT_FALSE(knows_plugin_releases("torchvision", "torch", "2.5"));
  EXPECT_FALSE(knows_plugin_releases("torchvision", "tensorflow", "2.5.1"));
  EXPECT_FALSE(knows_plugin_releases("torch", "torch", "2.5.1"));
  EXPECT_FALSE(knows_plugin_releases("", "", ""));
}

}  // namespace
}  // namespace ldwhy
