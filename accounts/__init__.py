"""Subscribers: their interests, schedule and consent."""
