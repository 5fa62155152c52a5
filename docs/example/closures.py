"""Closes each street on the way across a town in turn, and draws what each closure costs."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection

import oxbow

# A grid of crossings. A river runs down its middle, and only three streets bridge it.
side = 24
crossings = np.arange(side * side).reshape(side, side)
places = np.column_stack([crossings.ravel() % side, crossings.ravel() // side])
one = np.concatenate([crossings[:, :-1].ravel(), crossings[:-1].ravel()])
other = np.concatenate([crossings[:, 1:].ravel(), crossings[1:].ravel()])
crosses_river = (places[one, 0] == side // 2 - 1) & (places[other, 0] == side // 2)
exists = ~crosses_river | np.isin(places[one, 1], (2, 13, 21))
one, other = one[exists], other[exists]
minutes = np.random.default_rng(1).uniform(0.5, 2, len(one))

town = oxbow.Graph.from_edges(one, other, minutes, undirected=True)
home, work = crossings[9, 1], crossings[17, -2]
paths = town.shortest_paths(home)
usual, way = paths.distance(work), paths.path(to=work)

streets = list(zip(way, way[1:], strict=False))
delays = []
for street in streets:
    with town.what_if(delete=street):
        delays.append(paths.distance(work) - usual)
worst = streets[np.argmax(delays)]
print(f"closing {worst[0]}-{worst[1]} adds {max(delays):.1f} minutes to {usual:.1f}")

figure, axes = plt.subplots(figsize=(6.4, 5), layout="constrained")
axes.add_collection(LineCollection(places[np.column_stack([one, other])], color="0.85"))
on_the_way = LineCollection(places[np.array(streets)], array=delays, cmap="plasma_r", linewidth=5)
figure.colorbar(axes.add_collection(on_the_way), label="minutes lost if the street is closed")
axes.set(aspect="equal", xlim=(-1, side), ylim=(-1, side), title="The way to work")
axes.axis("off")
figure.savefig("closures.png", dpi=100)
