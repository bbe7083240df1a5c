-- The mod that luanti.py runs in the Luanti server.
local mode = minetest.settings:get("baseline_mode")
local function num(k) return tonumber(minetest.settings:get("baseline_" .. k)) end
local function say(...) minetest.log("action", "BASELINE " .. table.concat({...}, " ")) end
local function now() return minetest.get_us_time() / 1e6 end
local function v(x, y, z) return {x = x, y = y, z = z} end
-- os.clock() is the CPU time of the whole process, all threads.
local cpu = os.clock

local function emerge(a, b, done)
	local n = 0
	minetest.emerge_area(a, b, function(_, action, left)
		if action ~= minetest.EMERGE_CANCELLED and action ~= minetest.EMERGE_ERRORED then
			n = n + 1
		end
		if left == 0 then done(n) end
	end)
end

-- 8 x 3 x 8 whole mapchunks of 80^3 nodes: 24000 mapblocks around the surface.
local LO, HI = v(-352, -112, -352), v(287, 127, 287)

local function census()
	local air, stone = minetest.CONTENT_AIR, minetest.get_content_id("default:stone")
	local rock = {[stone] = true}
	for _, ore in pairs(minetest.registered_ores) do
		if ore.ore_type == "scatter" or ore.ore_type == "blob" then
			rock[minetest.get_content_id(ore.ore)] = true
		end
	end
	local n_air, n_stone, n_rock, n_uniform, buf = 0, 0, 0, 0, {}
	for z = LO.z, HI.z, 16 do for y = LO.y, HI.y, 16 do for x = LO.x, HI.x, 16 do
		VoxelManip(v(x, y, z), v(x + 15, y + 15, z + 15)):get_data(buf)
		local first, same, rocky = buf[1], true, true
		for i = 1, 4096 do
			if buf[i] ~= first then same = false end
			if not rock[buf[i]] then rocky = false end
			if not (same or rocky) then break end
		end
		if same then n_uniform = n_uniform + 1 end
		if same and first == air then n_air = n_air + 1 end
		if same and first == stone then n_stone = n_stone + 1 end
		if rocky and not same then n_rock = n_rock + 1 end
	end end collectgarbage("step", 256) end
	say("census", n_air, n_stone, n_rock, n_uniform)
end

local run = {}

function run.region()
	collectgarbage()
	say("before")
	minetest.after(0.3, function()
		local c0 = cpu()
		emerge(LO, HI, function(n)
			local c1 = cpu()
			collectgarbage()
			say("emerged", n, c1 - c0)
			if num("census") == 1 then minetest.after(0, census) end
		end)
	end)
end

-- Arena: 128 x 128 nodes of flat ground (top at y = 8), walled, with a one-node
-- step on 5 % of the floor. Each entity picks a heading about once a second:
-- three in four wander, one in four chases a point that circles the arena.
local calls, steps, target = 0, 0, v(64, 9, 64)
minetest.register_entity("baseline:mob", {
	initial_properties = {
		physical = true, collide_with_objects = num("crowd") == 1,
		collisionbox = {-0.3, 0, -0.3, 0.3, 1.7, 0.3}, stepheight = 1.1,
		static_save = false,
	},
	timer = 0,
	on_step = function(self, dtime)
		calls = calls + 1
		self.timer = self.timer - dtime
		if self.timer > 0 then return end
		self.timer = 0.5 + math.random()
		local o, a = self.object, math.random() * 2 * math.pi
		if self.chaser then
			local p = o:get_pos()
			a = math.atan2(target.z - p.z, target.x - p.x)
		end
		o:set_velocity(v(2 * math.cos(a), o:get_velocity().y, 2 * math.sin(a)))
	end,
})

function run.entities()
	local function window(seconds, done)
		local c0, t0, k0, s0 = cpu(), now(), calls, steps
		minetest.after(seconds, function()
			done(cpu() - c0, now() - t0, calls - k0, steps - s0)
		end)
	end
	minetest.register_globalstep(function()
		steps = steps + 1
		target.x, target.z = 64 + 40 * math.cos(now() / 4), 64 + 40 * math.sin(now() / 4)
	end)
	local function populate(empty_cpu, empty_wall)
		local mobs = {}
		for i = 1, num("count") do
			local o = minetest.add_entity(
				v(2 + 123 * math.random(), 10, 2 + 123 * math.random()), "baseline:mob")
			o:set_acceleration(v(0, -9.81, 0))
			o:get_luaentity().chaser = i % 4 == 0
			mobs[i] = o
		end
		minetest.after(1.5, window, 4, function(c, t, k, s)
			local alive, moving = 0, 0
			for _, o in ipairs(mobs) do
				local p, u = o:get_pos(), o:get_velocity()
				if p and p.y > 8 then
					alive = alive + 1
					if u.x ~= 0 or u.z ~= 0 then moving = moving + 1 end
				end
			end
			say("entities", c - empty_cpu / empty_wall * t, t, k, s, alive, moving)
		end)
	end
	emerge(v(0, 0, 0), v(127, 31, 127), function()
		math.randomseed(1)
		for x = 0, 127 do for z = 0, 127 do
			local wall = x == 0 or z == 0 or x == 127 or z == 127
			for y = 9, wall and 14 or math.random() < 0.05 and 9 or 8 do
				minetest.set_node(v(x, y, z), {name = "default:stone"})
			end
		end end
		for x = 0, 127, 16 do for z = 0, 127, 16 do for y = 0, 16, 16 do
			assert(minetest.forceload_block(v(x, y, z), true))
		end end end
		-- Blocks turn active within 2 s; the empty arena's CPU is subtracted.
		minetest.after(2.1, window, 1, populate)
	end)
end

-- One node is placed in every server step, in order, in one mapblock of sky.
local function slot(i) return v(i % 16, 1008 + math.floor(i / 256), math.floor(i / 16) % 16) end

function run.edit()
	emerge(slot(0), slot(0), function()
		local i = 0
		minetest.register_globalstep(function()
			assert(minetest.set_node(slot(i), {name = "default:brick"}))
			say("edit", i)
			i = i + 1
		end)
	end)
end

function run.survivors()
	emerge(slot(0), slot(0), function()
		local i = 0
		while minetest.get_node(slot(i)).name == "default:brick" do i = i + 1 end
		say("survivors", i)
	end)
end

minetest.after(0, run[mode])
