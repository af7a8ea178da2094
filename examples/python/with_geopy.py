"""Geocodes an address with geopy, then finds what is at that point. It needs `facteur serve --index`.

python examples/python/with_geopy.py "4 rue Haute, Tournon-sur-Rhône" [HOST:PORT]
"""

import sys

from geopy.geocoders import BANFrance

CUTOFF = 0.7

server = sys.argv[2] if len(sys.argv) > 2 else "127.0.0.1:50051"
geocoder = BANFrance(domain=server, scheme="http", timeout=30)

place = geocoder.geocode(sys.argv[1])
if place is None or place.raw["properties"]["score"] < CUTOFF:
    print("not found")
else:
    print(f"{place.address}: {place.latitude}, {place.longitude}")
    print(f"nearest: {geocoder.reverse(place.point).address}")
