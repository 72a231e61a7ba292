"""The best papers for a taste. Digests, the preview, For you and "why" all ask `recommend`."""

from digest.recommend.profiles import Profile, reader_profiles, visitor_profile
from digest.recommend.recommendations import Recommendation, recommend

__all__ = ["Profile", "Recommendation", "reader_profiles", "recommend", "visitor_profile"]
