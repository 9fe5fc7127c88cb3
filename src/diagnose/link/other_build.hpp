#pragma once

#include "diagnose/link/link_inquiry.hpp"

// A library is often installed on the machine that builds it. That copy has whatever the new one has lost,
// and linking to it would only hide the loss.
namespace ldwhy::linking {

// Whether it is the library being made, as built at another time.
bool is_other_build(const LinkInquiry& inquiry, const NearbyFile& file);
// Its binary is null if there is none.
NearbyFile find_other_build(const LinkInquiry& inquiry);
// For a finding about symbols that `other` defines. One that has found them elsewhere is left as it is.
void blame_lost_source(const LinkInquiry& inquiry, const NearbyFile& other, Finding& finding);

}  // namespace ldwhy::linking
