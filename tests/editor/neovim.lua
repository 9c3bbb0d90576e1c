-- Edits copies of the starter models through Neovim's own client. `.ci/steps/70-editor.sh` runs it.

local PATIENCE_MS = 20000

local function await(what, is_done)
  assert(vim.wait(PATIENCE_MS, is_done, 10), "gave up waiting for " .. what)
  io.stdout:write("ok: ", what, "\n")
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n")
end

local function holds(whole, part)
  return whole:find(part, 1, true) ~= nil
end

local function errors(buffer)
  return vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })
end

local function open(path)
  vim.cmd("edit " .. path)
  await("the server attaches to " .. path, function()
    local clients = vim.lsp.get_clients and vim.lsp.get_clients({ bufnr = 0 }) or vim.lsp.buf_get_clients(0)
    local _, client = next(clients)
    return client ~= nil and client.initialized
  end)
  return vim.api.nvim_get_current_buf()
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, "no " .. pattern)
end

-- The result of a request about the cursor, as JSON.
local function ask(feature)
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  params.range = { start = { line = 0, character = 0 }, ["end"] = { line = vim.fn.line("$"), character = 0 } }
  local _, response = next(vim.lsp.buf_request_sync(0, "textDocument/" .. feature, params, PATIENCE_MS))
  return (vim.fn.json_encode(response.result):gsub("\\/", "/"))
end

-- Neovim holds back edits to other buffers for a moment, so the first answer may be an old one.
local function expect(feature, part)
  await(feature .. " has " .. part, function() return holds(ask(feature), part) end)
end

local function ardana_folder()
  local cloud = open("ardana/cloudConfig.yml")
  go_to("WORKER-ROLE")
  vim.lsp.buf.definition()
  await("a definition in another file", function()
    return vim.fn.expand("%:t") == "hardware.yml" and holds(vim.fn.getline("."), "name: WORKER-ROLE")
  end)
  local hardware = open("ardana/hardware.yml")

  vim.cmd("%s/WORKER-ROLE/OTHER-ROLE/")
  await("an error in another file", function() return #errors(cloud) == 1 end)
  vim.cmd("%s/OTHER-ROLE/WORKER-ROLE/")
  await("the error is cleared", function() return #errors(cloud) == 0 end)

  go_to("WORKER-ROLE")
  vim.lsp.buf.rename("COMPUTE-ROLE")
  await("a rename in both files", function()
    return holds(text(cloud), "server-role: COMPUTE-ROLE") and not holds(text(hardware), "WORKER-ROLE")
  end)
  go_to("worker1")
  expect("hover", "demo-main-worker0001-mgmt")
end

local function devops_template()
  local lab = open("devops/lab.yaml")
  expect("inlayHint", "10.109.0.0/24")
  expect("documentSymbol", "node-2")

  vim.cmd([[%s/{label: eth0, l2_network_device: admin}/{label: eth0, features: [é🖥], l2_network_device: admni}/]])
  await("an error after non-ASCII text", function() return #errors(lab) == 1 end)
  go_to("admni")
  assert(errors(lab)[1].col == vim.fn.col(".") - 1, "the error is in the wrong column")
  vim.ui.select = function(actions, _, choose) choose(actions[1], 1) end
  vim.lsp.buf.code_action()
  await("a quick fix", function()
    return holds(text(), "[é🖥], l2_network_device: admin}") and #errors(lab) == 0
  end)
end

local function project_file()
  open("rackc/rackc.yaml")
  vim.fn.append("$", "  cache: {profile: s")
  go_to("cache: {profile: \\zss")
  expect("completion", "small")
end

local passed, reason = xpcall(function()
  vim.o.hidden = true
  ardana_folder()
  devops_template()
  project_file()
end, debug.traceback)
if not passed then
  io.stderr:write(reason, "\n")
end
vim.cmd(passed and "qall!" or "cquit")
