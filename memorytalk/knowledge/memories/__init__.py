"""What has been noticed and not yet agreed. Unlike the metas, a memory can fade, expire and be erased for good."""
