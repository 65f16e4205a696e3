"""The items of the settings that offer a choice."""

# Blender stores an enum by its number, so new items go last.
FORMATS = [
    ("ANIMC", "animc (.animc)", "Compact motion for the Rust and Java players"),
    ("BEDROCK", "Bedrock Resource Pack", "A folder; in a pack that exists, only animc's own entries change"),
    ("MCADDON", "Bedrock Add-on (.mcaddon)", "A file that Minecraft opens, with an entity to summon"),
    ("DATAPACK", "Java Data Pack", "A folder that plays the clips on display entities"),
    ("DUMP", "animc Dump (.dump.json)", "Every frame, for animc's command line; this needs no animc program"),
    ("GLB", "glTF with Cubes (.glb)", "The baked motion, on the model as cubes"),
    ("BBMODEL", "Blockbench Project (.bbmodel)", "The model and its animations, to go on with in Blockbench"),
]
SUFFIXES = {
    "ANIMC": ".animc",
    "BEDROCK": "",
    "MCADDON": ".mcaddon",
    "DATAPACK": "",
    "DUMP": ".dump.json",
    "GLB": ".glb",
    "BBMODEL": ".bbmodel",
}
TOLERANCES = {"ANIMC": "1mm", "BEDROCK": "0.1px", "MCADDON": "0.1px", "DATAPACK": "0.25px", "BBMODEL": "0.1px"}
SOURCES = [
    ("AUTO", "Automatic", "The actions of a lone character; the scene if several things move"),
    ("ACTIONS", "Actions", "One clip for each action"),
    ("SCENE", "Scene", "One clip of the timeline: the preview range if that is on, else the frame range"),
    ("NLA", "NLA Tracks", "One clip for each name of an NLA track"),
    ("MARKERS", "Markers", "The timeline, cut at its markers"),
]
SCOPES = [
    ("ALL", "Everything", "Every object of the scene"),
    ("SELECTION", "Selection", "The selected objects and their children"),
    ("COLLECTION", "Collection", "The objects of one collection"),
]
EDITS = [
    ("STOP", "Stop", "Write nothing if that would replace a file that animc did not write, or that was changed since"),
    ("KEEP", "Keep", "Leave such files as they are, and write the rest"),
    ("FORCE", "Overwrite", "Replace them"),
]
LOOKS = [
    ("AUTO", "Automatic", "Surface, where the format can draw it"),
    ("SURFACE", "Surface", "Flat cubes that follow each mesh, cut to shape by the texture"),
    ("BLOCKY", "Blocky", "Solid cubes with large texels, in Minecraft's own style"),
]
PROFILES = [
    ("NONE", "Bedrock Edition", "The game itself"),
    ("GECKOLIB", "GeckoLib 5", "A model, a texture and animations for a Java Edition mod"),
    ("GECKOLIB4", "GeckoLib 4", "The same, in the folders of GeckoLib 4"),
    ("EMOTECRAFT", "Emotecraft", "One emote for each clip, on the player's bones"),
]
KINDS = [
    ("NONE", "Statue", "An entity that stands where it is summoned, and plays its clips in turn"),
    ("MOB", "Mob", "It wanders, fights and dies, with a clip for each role"),
    ("ITEM", "Item", "A player holds it, at the locator called grip or else the origin"),
    ("EMOTE", "Emote", "The player acts the clips out"),
]
TEMPERS = [
    ("AUTO", "Automatic", "Neutral if it has an attack clip, else passive"),
    ("PASSIVE", "Passive", "It attacks nobody"),
    ("NEUTRAL", "Neutral", "It attacks whoever hurts it"),
    ("HOSTILE", "Hostile", "It attacks players"),
]
FRONTS = [
    ("AUTO", "Automatic", "-Y, unless a mob's walk shows another front"),
    ("NEGATIVE_Y", "-Y", "It faces you in the front view"),
    ("Y", "+Y", "It faces away in the front view"),
    ("X", "+X", "It faces right in the front view"),
    ("NEGATIVE_X", "-X", "It faces left in the front view"),
]
GLTF_FRONTS = {"NEGATIVE_Y": "+z", "Y": "-z", "X": "+x", "NEGATIVE_X": "-x"}
PARTS = [
    ("BLOCKS", "Blocks", "A block for each box, with no resource pack"),
    ("ITEMS", "Items", "Items from a generated resource pack, which keeps the texture"),
]
EFFORTS = [
    ("NORMAL", "Normal", "The tolerance holds at each effort"),
    ("FAST", "Fast", "A larger output, sooner"),
    ("MAX", "Max", "The smallest output, later"),
]
