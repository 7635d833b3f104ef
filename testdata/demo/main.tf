# The built-in terraform_data resource stands in for a cloud's, so this needs no provider and no account.

variable "cidr" {
  type    = string
  default = "10.20.0.0/16"
}

variable "zones" {
  type = list(string)
}

resource "terraform_data" "subnet" {
  count = length(var.zones)
  input = cidrsubnet(var.cidr, 8, count.index)
}

resource "terraform_data" "database" {
  input = cidrhost(terraform_data.subnet[0].input, 10)
}

output "subnets" {
  value = terraform_data.subnet[*].output
}

output "db_host" {
  value = terraform_data.database.output
}

output "db_port" {
  value = 5432
}

output "db_password" {
  value     = sha256(terraform_data.database.id)
  sensitive = true
}
