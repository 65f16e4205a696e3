"""Writes small FBX files in the ASCII form."""

import base64

TICKS = 46186158000
CORNERS = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
HELD, LINEAR = 2, 4


def array(name, values):
    values = list(values)
    return f"{name}: *{len(values)} {{\n a: {','.join(map(str, values))}\n}}\n"


def properties(given):
    lines = []
    for name, value in given.items():
        if isinstance(value, tuple):
            lines.append(f'P: "{name}", "Vector3D", "Vector", "A",{",".join(map(str, value))}\n')
        else:
            lines.append(f'P: "{name}", "{"int" if isinstance(value, int) else "double"}", "", "A",{value}\n')
    return f"Properties70: {{\n{''.join(lines)}}}\n"


class Fbx:
    """A scene in centimetres with Y up, unless `settings` say otherwise. Each method gives the id of what it adds."""

    def __init__(self, **settings):
        axes = {"UpAxis": 1, "UpAxisSign": 1, "FrontAxis": 2, "FrontAxisSign": 1, "CoordAxis": 0, "CoordAxisSign": 1}
        self.settings = {**axes, "UnitScaleFactor": 1.0, "TimeMode": 6, **settings}
        self.objects, self.links = [], []

    def add(self, kind, name, subtype, body, parent=None, slot=None):
        number = 100 + len(self.objects)
        self.objects.append(f'{kind}: {number}, "{kind}::{name}", "{subtype}" {{\n{body}}}\n')
        if parent is not None:
            self.link(number, parent, slot)
        return number

    def link(self, child, parent, slot=None):
        self.links.append(f'C: "OP",{child},{parent}, "{slot}"\n' if slot else f'C: "OO",{child},{parent}\n')

    def node(self, name, parent=0, at=(0, 0, 0), turn=(0, 0, 0), kind="LimbNode", **more):
        given = {"Lcl Translation": tuple(at), "Lcl Rotation": tuple(turn), "InheritType": 1, **more}
        node = self.add("Model", name, kind, properties(given), parent)
        if kind == "LimbNode":
            self.add("NodeAttribute", name, kind, 'TypeFlags: "Skeleton"\n', node)
        return node

    def boxes(self, node, middles, half):
        """A mesh of cubes, each face of which shows the whole image."""
        points = [m + c * half for middle in middles for corner in CORNERS for m, c in zip(middle, corner, strict=True)]
        faces = [[8 * box + corner for corner in face] for box in range(len(middles)) for face in FACES]
        body = array("Vertices", points)
        body += array("PolygonVertexIndex", (index for face in faces for index in (*face[:3], ~face[3])))
        body += 'LayerElementUV: 0 {\nName: "map"\nMappingInformationType: "ByPolygonVertex"\n'
        body += 'ReferenceInformationType: "IndexToDirect"\n' + array("UV", [0, 0, 1, 0, 1, 1, 0, 1])
        body += array("UVIndex", [0, 1, 2, 3] * len(faces)) + "}\n"
        return self.add("Geometry", "boxes", "Mesh", body, node)

    def skin(self, mesh, bones):
        """Binds each cube to one of `bones`, which are pairs of an id and its place in the world."""
        skin = self.add("Deformer", "skin", "Skin", "", mesh)
        for box, (bone, place) in enumerate(bones):
            body = array("Indexes", range(8 * box, 8 * box + 8)) + array("Weights", [1] * 8)
            for name, sign in (("Transform", -1), ("TransformLink", 1)):
                body += array(name, [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, *(sign * part for part in place), 1])
            self.link(bone, self.add("Deformer", "cluster", "Cluster", body, skin))

    def material(self, node, colour=(1, 1, 1), path=None, content=None):
        body = 'ShadingModel: "lambert"\n' + properties({"DiffuseColor": colour})
        material = self.add("Material", "paint", "", body, node)
        if path:
            names = f'FileName: "{path}"\nRelativeFilename: "{path}"\n'
            texture = self.add("Texture", "image", "", names, material, "DiffuseColor")
            if content:
                self.add(
                    "Video", "image", "Clip", f'{names}Content: , "{base64.b64encode(content).decode()}"\n', texture
                )

    def take(self, name, start, stop):
        span = properties({"LocalStart": round(start * TICKS), "LocalStop": round(stop * TICKS)})
        return self.add("AnimationLayer", "layer", "", "", self.add("AnimationStack", name, "", span))

    def keys(self, take, node, name, keys, flags=LINEAR):
        """`keys` maps seconds to three numbers, or to one."""
        holder = self.add("AnimationCurveNode", "keys", "", "", take)
        self.link(holder, node, name)
        columns = list(zip(*keys.values(), strict=True))
        for axis, values in zip("XYZ" if len(columns) == 3 else [name], columns, strict=True):
            body = array("KeyTime", (round(time * TICKS) for time in keys)) + array("KeyValueFloat", values)
            body += array("KeyAttrFlags", [flags]) + array("KeyAttrDataFloat", [0] * 4)
            self.add("AnimationCurve", "", "", body + array("KeyAttrRefCount", [len(keys)]), holder, f"d|{axis}")

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
            f"GlobalSettings: {{\n{properties(self.settings)}}}\n"
            f"Objects: {{\n{''.join(self.objects)}}}\nConnections: {{\n{''.join(self.links)}}}\n"
        )
        return path
