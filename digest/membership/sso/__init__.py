"""Single sign-on for readers, by OpenID Connect."""
