model: assets.json
name: dc1
domain: dc1.example.net
defaults: {os: rhel8, os_url: "http://10.20.0.5/rhel/8"}
install: {kickstart_url: "http://10.20.0.5/kickstart"}
dns:
  nameservers: [ns1]
  records:
    - {name: ns1, value: 10.20.0.5}
    - {name: www, value: web-1}
    - {name: "@", type: TXT, value: 'v=spf1 -all; "no mail"'}
proxies:
  - name: shop
    port: 443
    backend_port: 8080
    role: APP
    pool: SHOP
    release: {asset: shop, attribute: APP_SHA}
    bind: 10.20.0.5
    certificate: /etc/haproxy/shop.pem
    check: /health
lint: {allow: [not-expressible]}
