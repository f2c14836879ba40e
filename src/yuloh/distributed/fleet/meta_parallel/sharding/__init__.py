"""The classes behind `distributed.sharding`, in the modules where toolkits look for them."""
