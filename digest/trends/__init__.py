"""What is trending where Hugging Face has no upvotes: this site's readers, and citations."""
