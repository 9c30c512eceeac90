# Read by CTest, which knows no test's time in a new build folder. These start first, so that no core is left with
# one at the end. CTest passes over a name that this build lacks.
set_tests_properties(Profiling.MoreThan65536LaunchesAreNeverConfused PROPERTIES COST 60)
foreach(policy Drop Overwrite Stall)
  set_tests_properties(Policies/LongOverflow.TheZoneAroundAMillionTinyOnesIsRight/${policy} PROPERTIES COST 20)
endforeach()
set_tests_properties(Property.TheSameHoldsWhereverTheRiscIsHalted Damage.AnyAlteredByteIsFoundAndCostsAtMostOneChunk
                     PROPERTIES COST 30)
set_tests_properties(Page.LeavesOutRowsOnlyWhenTheShortestNamesDoNotFit PROPERTIES COST 10)
