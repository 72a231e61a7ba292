"""The best papers for a taste. Digests, the preview, For you and "why" all ask `recommend`."""

from digest.recommend.profiles import Profile, reader_profiles, visitor_profile
from digest.recommend.recommendations import InterestReport, Recommendation, Recommendations, recommend

__all__ = [
    "InterestReport",
    "Profile",
    "Recommendation",
    "Recommendations",
    "reader_profiles",
    "recommend",
    "visitor_profile",
]
