#include "knowledge/distributions.hpp"

#include <gtest/gtest.h>

namespace ldwhy {
namespace {

using Installer = Distribution::Installer;

std::string on_debian(const std::string& table, std::string_view soname) {
  return system_package_for({Installer::Apt, table}, soname, "x86-64");
}

// The command that a system with this os-release is given.
std::string command_on(std::string_view os_release, std::string_view soname,
                       std::string_view machine = "x86-64") {
  const Distribution distribution = read_os_release(os_release);
  const std::string package = system_package_for(distribution, soname, machine);
  return package.empty() ? join(system_search_words(distribution, soname), " ")
                         : join(system_install_words(distribution), " ") + ' ' + package;
}

TEST(DebianLibraries, NamesThePackageWhetherOrNotItFollowsThePolicy) {
  EXPECT_EQ(on_debian("12", "libpq.so.5"), "libpq5");
  EXPECT_EQ(on_debian("12", "libX11.so.6"), "libx11-6");
  EXPECT_EQ(on_debian("12", "libgeos_c.so.1"), "libgeos-c1v5");
  EXPECT_EQ(on_debian("12", "libz.so.1"), "zlib1g");
  EXPECT_EQ(on_debian("12", "libgthread-2.0.so.0"), "libglib2.0-0");
  EXPECT_EQ(on_debian("12", "libstdc++.so.6"), "libstdc++6");
  EXPECT_EQ(on_debian("12", "libpython3.11.so.1.0"), "libpython3.11");
  EXPECT_EQ(on_debian("12", "libboost_system.so.1.74.0"), "libboost-system1.74.0");
}

TEST(DebianLibraries, KeepsTheReleasesApart) {
  EXPECT_EQ(on_debian("11", "libssl.so.1.1"), "libssl1.1");
  EXPECT_EQ(on_debian("12", "libssl.so.1.1"), "");
  EXPECT_EQ(on_debian("11", "libssl.so.3"), "");
  EXPECT_EQ(on_debian("12", "libssl.so.3"), "libssl3");
  EXPECT_EQ(on_debian("13", "libssl.so.3"), "libssl3t64");
  EXPECT_EQ(on_debian("unstable", "libpq.so.5"), "libpq5");
  EXPECT_EQ(on_debian("", "libpq.so.5"), "");
}

TEST(DebianLibraries, ChoosesTheOrdinaryPackage) {
  EXPECT_EQ(on_debian("12", "libavcodec.so.59"), "libavcodec59");
  EXPECT_EQ(on_debian("12", "libjack.so.0"), "libjack-jackd2-0");
  EXPECT_EQ(on_debian("12", "libsystemd.so.0"), "libsystemd0");
  EXPECT_EQ(on_debian("12", "libomp.so.5"), "libomp5-14");
  EXPECT_EQ(on_debian("12", "libGL.so.1"), "libgl1");
}

TEST(DebianLibraries, HasWhatAlternativesLinkAndNothingPrivate) {
  EXPECT_EQ(on_debian("12", "libblas.so.3"), "libblas3");
  EXPECT_EQ(on_debian("12", "liblapack.so.3"), "liblapack3");
  EXPECT_EQ(on_debian("12", "libopenblas.so.0"), "libopenblas0-pthread");
  EXPECT_EQ(on_debian("12", "libmpi.so.40"), "libopenmpi3");
  EXPECT_EQ(on_debian("12", "libceph-common.so.2"), "");
}

TEST(DebianLibraries, HasNamesWithoutAVersion) {
  EXPECT_EQ(on_debian("12", "libudev.so"), "libudev-dev");
  EXPECT_EQ(on_debian("12", "libz.so"), "zlib1g-dev");
  EXPECT_EQ(on_debian("12", "libnss3.so"), "libnss3");
}

TEST(DebianLibraries, GivesNothingForOtherNames) {
  for (const char* name : {"", "lib", "lib.so", "lib.so.", ".so", "libpq", "libpq.a", "libpq.so.",
                           "libpq.so.55", "libp.so.5", "pq.so.5", "libPQ.so.5", "libzzzz.so.1", "lib\xff.so",
                           "lib\n.so", "/opt/libpq.so.5", "libpq.so.5.a", "libpq.so=x"})
    EXPECT_EQ(on_debian("12", name), "") << name;
}

TEST(OsRelease, FindsTheNearestTable) {
  const std::pair<const char*, const char*> systems[] = {
      {"ID=debian\nVERSION_ID=\"12\"\n", "12"},
      {"ID=debian\nVERSION_ID=\"10\"\n", "11"},
      {"ID=debian\nVERSION_ID=\"14\"\nVERSION_CODENAME=forky\n", "unstable"},
      {"PRETTY_NAME=\"Debian GNU/Linux trixie/sid\"\nID=debian\n", "13"},
      {"PRETTY_NAME=\"Debian GNU/Linux forky/sid\"\nVERSION_CODENAME=forky\nID=debian\n", "unstable"},
      {"ID=raspbian\nID_LIKE=debian\nVERSION_ID=\"11\"\n", "11"},
      {"ID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"20.04\"\n", "11"},
      {"ID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"22.04\"\n", "12"},
      {"ID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"24.04\"\n", "13"},
      {"ID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"26.04\"\n", "unstable"},
      {"ID=pop\nID_LIKE=\"ubuntu debian\"\nVERSION_ID=\"22.04\"\n", "12"},
      {"ID=linuxmint\nID_LIKE=\"ubuntu debian\"\nVERSION_ID=\"22.1\"\nUBUNTU_CODENAME=noble\n", "13"},
      {"ID=linuxmint\nID_LIKE=debian\nVERSION_ID=\"6\"\nDEBIAN_CODENAME=bookworm\n", "12"},
      {"ID=kali\nID_LIKE=debian\nVERSION_ID=\"2025.2\"\nVERSION_CODENAME=kali-rolling\n", "unstable"},
  };
  for (const auto& [text, table] : systems) {
    EXPECT_EQ(read_os_release(text).installer, Installer::Apt) << text;
    EXPECT_EQ(read_os_release(text).table, table) << text;
  }
}

TEST(OsRelease, IsReadAsItIsWritten) {
  for (const char* text : {"\xef\xbb\xbfID=debian\r\nVERSION_ID=\"12\"\r\n", "VERSION_ID='12'\nID='debian'",
                           "#ID=arch\n\n  ID=Debian # ours\nVERSION_ID=\"12\" \nIMAGE_ID=alpine\n",
                           "ID=arch\nID=debian\nVERSION_ID=\"12"})
    EXPECT_EQ(read_os_release(text).table, "12") << text;
}

TEST(SystemPackages, SpeaksEachInstallersSyntax) {
  const std::pair<const char*, const char*> systems[] = {
      {"ID=debian\nVERSION_ID=12", "apt-get install libpq5"},
      {"ID=fedora\nVERSION_ID=41", "dnf install libpq.so.5()(64bit)"},
      {"ID=rocky\nID_LIKE=\"rhel centos fedora\"\nVERSION_ID=9.4", "dnf install libpq.so.5()(64bit)"},
      {"ID=centos\nID_LIKE=\"rhel fedora\"\nVERSION_ID=7", "yum install libpq.so.5()(64bit)"},
      {"ID=amzn\nID_LIKE=\"centos rhel fedora\"\nVERSION_ID=2", "yum install libpq.so.5()(64bit)"},
      {"ID=amzn\nID_LIKE=fedora\nVERSION_ID=2023", "dnf install libpq.so.5()(64bit)"},
      {"ID=azurelinux\nVERSION_ID=3.0", "tdnf install libpq.so.5()(64bit)"},
      {"ID=opensuse-leap\nID_LIKE=\"suse opensuse\"", "zypper install libpq.so.5()(64bit)"},
      {"ID=alpine\nVERSION_ID=3.20.3", "apk add so:libpq.so.5"},
      {"ID=arch", "pacman -F libpq.so.5"},
      {"ID=endeavouros\nID_LIKE=arch", "pacman -F libpq.so.5"},
  };
  for (const auto& [text, command] : systems) EXPECT_EQ(command_on(text, "libpq.so.5"), command) << text;
}

TEST(SystemPackages, TellsAnUnknownSystemNothing) {
  for (const char* text : {"", "ID=", "ID=\"", "ID=nixos", "ID=gentoo", "NAME=debian", "ID=altlinux"}) {
    EXPECT_EQ(command_on(text, "libpq.so.5"), "") << text;
    EXPECT_TRUE(system_install_words(read_os_release(text)).empty()) << text;
  }
}

TEST(SystemPackages, MarksOnly64BitLibrariesForRpm) {
  for (const char* machine : {"i386", "arm", "mips (32-bit, big-endian)"})
    EXPECT_EQ(command_on("ID=fedora", "libz.so.1", machine), "dnf install libz.so.1");
  for (const char* machine : {"aarch64", "s390x", ""})
    EXPECT_EQ(command_on("ID=fedora", "libz.so.1", machine), "dnf install libz.so.1()(64bit)");
}

TEST(SystemPackages, SearchesForWhatIsNoSoname) {
  EXPECT_EQ(command_on("ID=fedora", "libz.so"), "dnf provides */libz.so");
  EXPECT_EQ(command_on("ID=fedora", "libnss3.so"), "dnf install libnss3.so()(64bit)");
  EXPECT_EQ(system_package_for({Installer::Apk}, "libgomp-a34b3233.so.1", "x86-64"), "");
}

TEST(SystemPackages, KnowsUbuntusOwnNames) {
  EXPECT_EQ(command_on("ID=ubuntu\nVERSION_ID=22.04", "libjpeg.so.62"), "apt-get install libjpeg62");
  EXPECT_EQ(command_on("ID=debian\nVERSION_ID=12", "libjpeg.so.62"), "apt-get install libjpeg62-turbo");
  EXPECT_EQ(command_on("ID=ubuntu\nVERSION_ID=24.04", "libasound.so.2"), "apt-get install libasound2t64");
}

}  // namespace
}  // namespace ldwhy
