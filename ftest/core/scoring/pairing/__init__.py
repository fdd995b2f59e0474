"""Who is who: which extracted entity each of gold's is."""
